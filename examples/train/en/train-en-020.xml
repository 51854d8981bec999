<author lang="en"><documents>
<document><![CDATA[long yoke a my 🌵 my with @demo]]></document>
<document><![CDATA[a 🎈 the train brekkie new &amp;]]></document>
<document><![CDATA[morning home 🎈 night poutine old !!!]]></document>
<document><![CDATA[🎈 my new hurling with night so &amp;]]></document>
<document><![CDATA[rain my rain #beta home night morning today servo again :)]]></document>
<document><![CDATA[servo friend work zag friend long again &amp;]]></document>
<document><![CDATA[#alfa work today night rain good brekkie train 2017]]></document>
<document><![CDATA[night so night hurling train train old #beta home :)]]></document>
<document><![CDATA[long so 🎈 long good servo train home work @demo]]></document>
<document><![CDATA[again again zig the new really so servo night @demo]]></document>
</documents></author>
